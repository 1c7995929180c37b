’
acmekkkkkkkkkkkkkkkk 