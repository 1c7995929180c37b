’
acmekkkkkkkkkkkkkkkk 